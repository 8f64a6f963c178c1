// supergateway has no option for its address. Loaded first, this keeps it off every interface but loopback.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function (port, onListening) {
  return listen.call(this, port, '127.0.0.1', onListening);
};
