name: Report a bug with an attachment
inputs:
  site: {default: "http://127.0.0.1:3000"}
  user: {default: clerk}
  password: {secret: true}
  subject: {}
  attachment: {}
steps:
  - open: "{{ site }}/login"
  - fill: Login
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - click: Projects
  - click: Back office
  - click: Issues
  - click: New issue
  - select: Tracker
    value: Support
  - fill: Subject
    value: "{{ subject }}"
  - fill: Description
    value: |-
      The total is wrong.
      金额有误。
  - select: Priority
    value: High
  - select: Assignee
    value: Casey Clerk
  - fill: Due date
    value: "2030-11-03"
  - upload: Files
    file: "{{ attachment }}"
  - click: Create
    irreversible: true
    expect: created
  - read: {contains: created}
    pattern: '#(\d+)'
    as: issue
