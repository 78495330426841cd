name: Fetch an invoice from the inbox
description: A search, a preview in a frame, and two toolbar menus.
inputs:
  site: {default: "http://127.0.0.1:8080"}
  user: {default: clerk}
  password: {secret: true}
  invoice: {}
steps:
  - open: "{{ site }}/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - fill: Search terms
    value: "{{ invoice }}"
  - press: Enter
  - click: "Invoice {{ invoice }}"
  - read: {contains: Amount due}
    pattern: '[\d.]+'
    as: amount
  - click: More
  - download: Export
    as: file
  - click: Mark
  - click: As flagged
