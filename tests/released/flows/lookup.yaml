version: 1
name: 查询
sites: [shop.yaml]
inputs:
  order: {default: A17}
steps:
  - {run: shop.find, with: {order: "{{ order }}"}, as: found}
