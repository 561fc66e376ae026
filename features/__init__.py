"""From a Document to feature columns. Pure: no cluster, no web and no settings."""
