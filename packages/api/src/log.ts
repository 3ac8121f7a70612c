/** One line on standard error, in the form that pino gives the control service, where 50 means "error". */
export function logError(msg: string, fields: object): void {
  console.error(JSON.stringify({ level: 50, time: Date.now(), name: "web", msg, ...fields }));
}
