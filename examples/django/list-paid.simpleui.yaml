name: 列出已付款的订单
description: Django admin in the SimpleUI design, in Chinese; a drawn pager and a drawn filter.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
steps:
  - open: "{{ site }}/admin/"
  - fill: 用户名
    value: "{{ user }}"
  - fill: 密码
    value: "{{ password }}"
  - click: 登录
  - click: 订单
  - table: {columns: [订单号, 金额]}
    next: auto
    as: orders
  - select: 状态
    value: 已付款
  - click: 搜索
  - table: {columns: [订单号, 金额]}
    next: auto
    as: paid
