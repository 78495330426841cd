export const PIXEL_COMMANDS = {};
