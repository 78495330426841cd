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
groups:
  export:
    description: Gives every order in the shop, as `orders`, and their `numbers`.
    steps:
      - open: /admin/shop/order/
      - click: Export
      - select: Format
        value: csv
      - download: Submit
        as: file
      - load: "{{ file }}"
        columns: {number: number, total: booked}
        as: orders
      - set:
          numbers: "{{ orders | map(attribute='number') }}"
