"""Steps for messages as people write them: typos, chatter, refusals, opposites and several requests."""
