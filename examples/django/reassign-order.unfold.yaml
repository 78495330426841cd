name: Give an order to another customer
description: Django admin in the Unfold design; a remote-loading drop-down, then every page of the list.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {}
  customer: {}
steps:
  - open: "{{ site }}/admin/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
  - click: Orders
  - fill: Type to search
    value: "{{ order }}"
  - press: Enter
  - click: "{{ order }}"
  - select: Customer
    value: "{{ customer }}"
  - select: Status
    value: Paid
  - click: Save
    expect: was changed successfully
  - click: Orders
  - table: {columns: [Number, Customer]}
    next: auto
    as: orders
