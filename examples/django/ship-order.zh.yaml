name: 订单发货并导出
description: Django admin in Chinese, with django-import-export.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {default: SO-1017}
steps:
  - open: "{{ site }}/admin/"
  - fill: 用户名
    value: "{{ user }}"
  - fill: 密码
    value: "{{ password }}"
  - click: 登录
    expect: 站点管理
  - click: 订单
  - fill: 搜索
    value: "{{ order }}"
  - press: Enter
  - click: "{{ order }}"
  - read: 金额
    as: total
  - select: 状态
    value: 已发货
  - fill: 备注
    value: "已发货，应收 {{ total }} 元"
  - click: 保存
    expect: 成功
  - click: 订单
  - click: 导出
  - select: 格式
    value: csv
  - download: 提交
    as: export
