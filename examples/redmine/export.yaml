name: Export the bugs
description: A filter that is added on the fly, and an export dialog.
inputs:
  site: {default: "http://127.0.0.1:3000"}
  user: {default: clerk}
  password: {secret: true}
steps:
  - open: "{{ site }}/login"
  - fill: Login
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - open: /issues
  - select: Add filter
    value: Tracker
    resets: true
    expect: {target: Tracker, state: checked}
  - click: Apply
  - click: CSV
  - check: All Columns
  - check: Description
  - download: Export
    as: export
