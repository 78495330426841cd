description: Redmine.
url: http://127.0.0.1:3000/
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - fill: Login
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
logged_in: Sign out
logged_out: {url: /login}
