// Evaluates the tests' JavaScript in the extension host. Each connection carries one function body and its result.
const net = require("node:net");
const vscode = require("vscode");

const AsyncFunction = (async () => {}).constructor;

async function evaluateRequest({ body, args }) {
  try {
    // Messages are ordered, so after one round trip the extension host has received every earlier keystroke.
    await vscode.commands.executeCommand("noop");
    const evaluate = new AsyncFunction("vscode", "require", ...Object.keys(args), body);
    return { result: await evaluate(vscode, require, ...Object.values(args)) };
  } catch (error) {
    return { error: String(error.stack ?? error) };
  }
}

exports.activate = () => {
  const server = net.createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("end", async () => socket.end(JSON.stringify(await evaluateRequest(JSON.parse(Buffer.concat(chunks))))));
  });
  // Each window has its own socket, because a closed window's extension host may still be exiting.
  server.listen(`${process.env.NGRAM_LS_TEST_DRIVER_DIRECTORY}/${process.pid}`);
};
