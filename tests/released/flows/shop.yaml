version: 1
url: http://shop.test/
inputs:
  user: {default: 王芳}
  password: {secret: true, file: password.txt}
login:
  - {fill: Username, value: "{{ user }}"}
  - {fill: Password, value: "{{ password }}"}
  - click: Log in
logged_in: Log out
targets:
  order: {name: Order, role: textbox}
groups:
  find:
    inputs: {order: {}}
    steps:
      - open: /orders
      - {fill: site.order, value: "{{ order }}"}
      - click: Search
      - {read: {role: status}, as: state}
