// The front page.

import { follow } from "./feed.js";

follow({ resumes: true });
