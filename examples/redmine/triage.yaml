name: Raise an issue's priority from the list
description: A right-click menu with hover submenus, then all pages of the list.
inputs:
  site: {default: "http://127.0.0.1:3000"}
  user: {default: clerk}
  password: {secret: true}
  subject: {}
steps:
  - open: "{{ site }}/login"
  - fill: Login
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - open: /issues
  - click: {name: New, within: "{{ subject }}"}
    button: right
  - hover: {name: Priority, within: {role: menu}}
  - click: Urgent
    expect: Successful update
  - table: Issues
    next: Next
    columns: ["#", Priority, Subject]
    as: issues
