"""A tenant's documents: their versions, sections and passages, and which are in force."""
