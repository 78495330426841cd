version: 1
name: Tag
inputs:
  order: {}
  pin: {secret: true}
steps:
  - open: http://shop.test/start
  - assert: "{{ pin == 'four' }}"
  - set: {tagged: "{{ order }}+"}
