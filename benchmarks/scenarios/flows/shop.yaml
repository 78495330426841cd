url: http://127.0.0.1/
allow: []
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - fill: User name
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Sign in
logged_in: Sign out
logged_out: User name
interruptions:
  - if: News from your supplier
    steps: [click: Maybe later]
