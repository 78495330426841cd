name: Morning round at the bookshop
allow: [127.0.0.1]
inputs:
  site: {}
  user: {}
  password: {secret: true}
  author: {default: Austen}
  order: {default: A17}
steps:
  - open: "{{ site }}"
  - fill: User name
    value: "{{ user }}"
  - fill: Password
    value: "{{ password }}"
  - click: Sign in
    expect: Sign out

  # The search is slow. The click ends when its result is there, so nothing has to sleep.
  - fill: Title or author
    value: "{{ author }}"
  - click: Search
  - table: Results
    as: books

  - click: Orders
  - fill: Order number
    value: "{{ order }}"
  - click: Look up
    expect: Order {{ order }}
  - read: {role: status}
    as: state

  - click: Export
  - select: Orders to include
    value: Shipped
  - download: Download CSV
    as: export
