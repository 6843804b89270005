import { findOpenssl } from '../../scripts/programs.mjs';

/** A self-signed certificate for `names`, such as `DNS:a.test` or `IP:127.0.0.1`. A client is to trust `file`. */
export async function certificateFor(box, ...names) {
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem';
  const words = `req -x509 ${key} -out cert.pem -subj /CN=test -addext subjectAltName=${names.join()}`;
  await box.exec(findOpenssl(), words.split(' '), { cwd: box.home });
  return { file: box.path('cert.pem'), identity: { key: box.read('key.pem'), cert: box.read('cert.pem') } };
}
