if (process.platform === 'win32') {
  console.error(
    'sonata does not run on Windows itself. Run `wsl --install`, then clone sonata inside WSL and run this there.',
  );
  process.exit(1);
}
