name: sum
environment:
  sdk: ^3.12.0
