name: Delete an order and list the paid ones
description: Django admin; a bulk action with its confirmation page, then a filter.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {}
steps:
  - open: "{{ site }}/admin/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
  - click: Orders
  - click: Show all
  - check: {role: checkbox, within: "{{ order }}"}
  - select: Action
    value: Delete selected orders
  - click: Go
    expect: Are you sure you want to delete
  - click: Yes, I'm sure
    irreversible: true
    expect: Successfully deleted 1 order
  - click: Paid
  - table: {columns: [Number, Total]}
    next: auto
    columns: {Number: order, Total: amount}
    as: paid
