import 'preact';

declare module 'preact' {
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': HTMLAttributes<HTMLElement>;
      'vscode-checkbox': HTMLAttributes<HTMLElement> & { checked: boolean };
    }
  }
}
