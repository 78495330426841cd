name: Enter an order for a new customer
description: Django admin; the customer is added in a popup that writes back to the order.
inputs:
  site: {default: "http://127.0.0.1:8000"}
  user: {default: clerk}
  password: {secret: true}
  order: {}
  customer: {}
  email: {}
steps:
  - open: "{{ site }}/admin/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
  - click: {name: Add, within: Orders}
  - fill: Number
    value: "{{ order }}"
  - click: Add another customer
  - fill: Name
    value: "{{ customer }}"
  - fill: Email
    value: "{{ email }}"
  - click: Save
    expect: {target: Customer, value: "{{ customer }}"}
  - fill: Total
    value: "86.5"
  - fill: Due
    value: "2025-11-03"
  - click: Save
    irreversible: true
    expect: was added successfully
    refused: Please correct the error
