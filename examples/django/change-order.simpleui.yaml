name: 修改订单
description: Django admin in the SimpleUI design, in Chinese; Element widgets inside tabbed frames.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {}
  customer: {}
  total: {}
steps:
  - open: "{{ site }}/admin/"
  - fill: 用户名
    value: "{{ user }}"
  - fill: 密码
    value: "{{ password }}"
  - click: 登录
  - click: Shop
  - click: {name: 订单, role: menuitem}
  - fill: {contains: 订单号}
    value: "{{ order }}"
  - click: 搜索
  - click: "{{ order }}"
  - select: 客户
    value: "{{ customer }}"
  - fill: 金额
    value: "{{ total }}"
  - click: 保存
    expect: 成功
