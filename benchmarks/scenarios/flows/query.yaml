name: Find the book that a customer means
sites: [shop.yaml]
inputs:
  request: {}
  answer: {description: The file to write.}
stages:
  search:
    retries: 3
    steps:
      - open: shop
      - click: Search
        expect: Results
        refused: The search failed
      - table: Results
        as: books
      - decide: "Which book does this customer mean? {{ request }}"
        within: Results
        options: "{{ books | map(attribute='Title') | list }}"
        as: title
      - save: "{{ answer }}"
        data: "{{ books | where('Title', '==', title) | pick('Title', 'Price', 'In stock') | first }}"
        as: file
