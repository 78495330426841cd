name: Export the orders in one state
sites: [shop.yaml]
inputs:
  state: {}
stages:
  export:
    retries: 3
    steps:
      - open: shop/orders
      - click: Export…
      - select: Orders to include
        value: "{{ state }}"
      - download: Download CSV
        as: file
