name: Ship an order and export the list
description: Django admin with django-import-export.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {default: SO-1017}
steps:
  - open: "{{ site }}/admin/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
    expect: Site administration
  - click: Orders
  - fill: Search
    value: "{{ order }}"
  - press: Enter
  - click: "{{ order }}"
  - read: Total
    as: total
  - select: Status
    value: Shipped
  - fill: Note
    value: "Shipped, {{ total }} to collect"
  - click: Save
    expect: was changed successfully
  - click: Orders
  - click: Export
  - select: Format
    value: csv
  - download: Submit
    as: export
