"""Extract forum threads and blog comments from the HTML of the sites that have them."""
