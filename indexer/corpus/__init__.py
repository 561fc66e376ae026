"""What is known of a collection: statistics, labels, lexicons and HAL keywords."""
