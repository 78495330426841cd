name: Export the shipped orders
description: Django admin in the Unfold design; the filters are in a drawer.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
steps:
  - open: "{{ site }}/admin/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
  - click: Orders
  - click: Filters
  - click: Shipped
  - click: Export
  - select: Format
    value: csv
  - download: Submit
    as: export
