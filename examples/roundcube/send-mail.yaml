name: Send a mail with an attachment
description: Recipient chips, and a rich-text editor in a frame.
inputs:
  site: {default: "http://127.0.0.1:8080"}
  user: {default: clerk}
  password: {secret: true}
  subject: {}
  attachment: {}
steps:
  - open: "{{ site }}/"
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
  - click: Compose
  - fill: To
    value: ada@example.test
  - fill: Subject
    value: "{{ subject }}"
  - fill: Message Body
    value: |-
      The list is attached.
      清单见附件。
  - upload: Attach a file
    file: "{{ attachment }}"
  - click: Send
    irreversible: true
    expect: Message sent successfully
