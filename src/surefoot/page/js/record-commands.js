export const RECORD_COMMANDS = {};
