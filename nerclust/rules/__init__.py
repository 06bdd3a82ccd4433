"""Names and patterns that are always an entity, or never one."""
