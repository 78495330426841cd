url: http://127.0.0.1/
allow: []
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - fill: 用户名
    value: "{{ user }}"
  - fill: 密码
    value: "{{ password }}"
  - click: 登录
logged_in: 当前用户
logged_out: {url: /login}
interruptions:
  - if: 系统公告
    steps: [click: 稍后再说]
