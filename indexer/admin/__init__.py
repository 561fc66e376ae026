"""`serve`: the admin pages, the JSON API and the scheduler."""
