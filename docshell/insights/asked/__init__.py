"""What people asked, for the owner: conversations, totals, exports and eval questions."""
