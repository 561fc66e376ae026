"""The pages: each reads a form or an address, calls the layers below, and fills a template."""
