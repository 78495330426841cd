name: Add a contact
description: A form in a frame.
inputs:
  site: {default: "http://127.0.0.1:8080"}
  user: {default: clerk}
  password: {secret: true}
  surname: {}
  email: {}
steps:
  - open: "{{ site }}/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - click: Contacts
  - click: Create
  - fill: First Name
    value: 小满
  - fill: Last Name
    value: "{{ surname }}"
  - fill: Email
    value: "{{ email }}"
  - click: Save
    expect: Successfully saved
