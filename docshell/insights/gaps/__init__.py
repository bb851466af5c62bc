"""From unanswered questions to better docs: grouping, proposed changes, patches, closing."""
