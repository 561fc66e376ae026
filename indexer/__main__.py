"""`python -m indexer` is the `keyterms` command."""

from indexer.cli.app import main

if __name__ == "__main__":
    main()
