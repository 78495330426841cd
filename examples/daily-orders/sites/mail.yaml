description: Roundcube.
url: http://127.0.0.1:8080/
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Login
logged_in: Logout
logged_out: {target: {name: Login, role: button}}
