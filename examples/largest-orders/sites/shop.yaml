description: Django admin with django-import-export.
url: http://127.0.0.1:8000/admin/
inputs:
  user: {default: clerk}
  password: {secret: true}
login:
  - fill: Username
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Log in
logged_in: Log out
logged_out: {url: /admin/login/}
targets:
  orders: {name: Orders, role: link}
groups:
  export:
    description: Downloads the list that is open, with its filters.
    steps:
      - click: Export
      - select: Format
        value: csv
      - download: Submit
        as: file
