// Tells VS Code how to start `wavestep debug --dap`, which does all the work.
const {spawnSync} = require('child_process');
const vscode = require('vscode');

/**
 * @param {vscode.DebugSession} session
 * @returns {vscode.DebugAdapterExecutable}
 */
function createDebugAdapterDescriptor(session) {
    const folder = session.workspaceFolder;
    const program = vscode.workspace.getConfiguration('wavestep', folder).get('path', 'wavestep');
    const options = {cwd: folder?.uri.fsPath};

    // VS Code says nothing when an adapter's program is missing.
    const {error} = spawnSync(program, ['--version'], options);
    if (error) {
        throw new Error(`Cannot start ${program} (${error.message}). Check the setting wavestep.path.`);
    }
    return new vscode.DebugAdapterExecutable(program, ['debug', '--dap'], options);
}

/**
 * Without a launch.json, F5 debugs the launch file that has the open file's name.
 * @param {vscode.WorkspaceFolder | undefined} _folder
 * @param {vscode.DebugConfiguration} configuration
 * @returns {vscode.DebugConfiguration}
 */
function resolveDebugConfiguration(_folder, configuration) {
    if (configuration.type) {
        return configuration;
    }
    return {
        type: 'wavestep',
        request: 'launch',
        name: 'Debug a kernel',
        program: '${fileDirname}/${fileBasenameNoExtension}.yaml',
        stopOnEntry: true,
    };
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
    context.subscriptions.push(
        vscode.debug.registerDebugAdapterDescriptorFactory('wavestep', {createDebugAdapterDescriptor}),
        vscode.debug.registerDebugConfigurationProvider('wavestep', {resolveDebugConfiguration}));
}

module.exports = {activate};
