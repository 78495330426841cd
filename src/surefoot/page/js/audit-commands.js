export const AUDIT_COMMANDS = {};
