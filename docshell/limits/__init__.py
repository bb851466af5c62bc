"""The site's allowance of tokens for a day, which all of its servers share."""
