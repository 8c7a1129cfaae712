"""Lists, and what is worked out item by item or group by group: apply, split and table."""
