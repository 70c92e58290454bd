# Deploy with: shub deploy YOUR_PROJECT_ID
stacks:
  default: scrapy:2.11
requirements:
  file: requirements.txt
