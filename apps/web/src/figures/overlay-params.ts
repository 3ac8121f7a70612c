import { parseAsString } from "nuqs/server";

/** How far back the period drawn under the charts lies: a duration such as "1d". */
export const overlayParams = { overlay: parseAsString };
