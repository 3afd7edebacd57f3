// Package agentcmd connects agent programs, such as Claude Code, so that a wake reaches the conversation that asked for it.
//
// "rouse setup" edits a program's settings. From then on these processes work together, through one file for each conversation:
//
//   - A hook, which the program runs, records the conversation's folder and permissions, and whether it is open.
//   - "rouse mcp" makes the conversation the target of its triggers, and starts its courier. So does "rouse trigger" in its shell.
//   - The courier claims the conversation's wakes. It offers each to the open conversation, or else resumes the
//     closed one, and acknowledges it once the model has answered. It keeps the agent's environment in memory,
//     so that no key is written down, and ends when nothing is left to wait for.
//     There is one for each service and token that the conversation has used.
//   - A listener, which an open conversation runs, takes the offer and hands it to the program.
//   - The login service keeps Rouse running, and starts the couriers again after a reboot.
//
// A wake chooses nothing but one of the conversations on record. Commands, flags and folders all come from that record.
package agentcmd
