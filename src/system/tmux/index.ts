export { watchPaneExit } from './exits';
export { captureScreen, endSession, findPane, type Pane, sendKeys, startPane } from './panes';
