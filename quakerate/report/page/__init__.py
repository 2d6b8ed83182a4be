"""The HTML page. Nothing else imports Jinja."""
