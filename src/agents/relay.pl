# Hands a hook call, unread, to a running recorder (engine/daemon/relay.ts), which spares the start of Node. On anything
# but an answer it starts the launcher again with the same input. It is Perl because a shell can neither open a socket
# nor stop waiting, and it uses no module because `Socket` alone takes longer to load than the rest takes to run.
my ($link, $launcher, @args) = @ARGV;
my ($AF_UNIX, $SOCK_STREAM, $MOST_BYTES) = (1, 1, 1 << 20);
my ($payload, $until) = ('', time + 1);
my $id = $ENV{UNTURN_DELIVERY} = "$$-" . int rand 1e9;
# Only what is read to translate a call is passed on: the rest of an agent's environment may hold secrets.
my @NEEDED = qw(UNTURN_DISABLE HOME USERPROFILE CLAUDE_PROJECT_DIR CURSOR_PROJECT_DIR COPILOT_CLI FACTORY_EXEC_TARGET_AUTONOMY);
my %env = map { $_ => $ENV{$_} } grep { exists $ENV{$_} } @NEEDED;

# Waits first, since standard input may be set not to block.
sub read_more { select my $input = "\1", undef, undef, undef; sysread STDIN, $payload, $MOST_BYTES, length $payload }

my $answer = eval {
  # A recorder that is stuck holds up one hook, and then loses its symlink.
  local @SIG{'ALRM', 'PIPE'} = (sub { unlink $link; die }, 'IGNORE');
  alarm 1;
  socket(my $recorder, $AF_UNIX, $SOCK_STREAM, 0) or die;
  connect($recorder, pack 'S Z108', $AF_UNIX, readlink $link) or die;
  # Some agents leave standard input open.
  until ($payload =~ /\}\s*\z/) { length($payload) < $MOST_BYTES and read_more or die }
  my $call = unpack 'H*', join "\0", $id, $until, @args[0, 1], readlink('/proc/self/cwd') // '', scalar(keys %env), %env, $payload;
  syswrite $recorder, qq({"type":"relay","call":"$call"}\n);
  <$recorder>;
};
alarm 0;
if ($answer =~ /^\{"relayed":(.*)\}$/) {
  print "$1\n" if $1 ne 'null';
  exit;
}

# A child feeds the launcher what was read, and then the rest.
my $child = open(my $again, '-|') // die;
unless ($child) {
  do { syswrite STDOUT, $payload; $payload = '' } while read_more;
  exit;
}
open STDIN, '<&', $again;
exec '/bin/sh', $launcher, @args;
