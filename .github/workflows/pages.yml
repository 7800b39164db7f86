# Publishes the book from its stored results. In the repository's settings, under Pages,
# set the source to "GitHub Actions".
#
# A course made by `autograder init` does not hold the package's code. There, also set the Actions
# variable COURSE_PACKAGE to what pip should install: a git+https address, or a committed wheel.
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install, with PyTorch's small CPU build
        env:
          COURSE_PACKAGE: ${{ vars.COURSE_PACKAGE }}
        run: |
          if [ -z "$COURSE_PACKAGE" ] && [ ! -f pyproject.toml ]; then
            echo "::error::Set the Actions variable COURSE_PACKAGE. See .github/workflows/pages.yml."
            exit 1
          fi
          pip install --constraint constraints.txt --no-deps torch --index-url https://download.pytorch.org/whl/cpu
          pip install --constraint constraints.txt "${COURSE_PACKAGE:-.}"
      - run: autograder book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
